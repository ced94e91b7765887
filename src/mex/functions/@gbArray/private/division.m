function X = division(name, A, B)
% A \ B, or A / B as (B.' \ A.').'.
from_right = strcmp(name, 'mrdivide');
if from_right && all(inspect(B) == 1)
    X = operator('rdivide', A, B);
elseif from_right
    X = divide(name, B, A, from_right);
elseif all(inspect(A) == 1)
    X = operator('ldivide', A, B);
else
    X = divide(name, A, B, from_right);
end
end

function X = divide(name, A, B, from_right)
on_card = runs_on_card(name, A, B);
if ~ismatrix(A) || ~ismatrix(B) || size(A, 1 + from_right) ~= size(B, 1 + from_right)
    refuse('shape', '%s cannot divide a %s array by a %s one', name, size_text(size(B)), ...
           size_text(size(A)));
elseif size(A, 1) ~= size(A, 2)
    unsupported([name ' by a matrix that is not square']);
end
if from_right
    A = A.';
    B = B.';
end

type = class(cast(0, type_of(A)) + cast(0, type_of(B)));
A = in_class(A, type);
B = in_class(B, type);
if on_card && ~isempty(A)
    [X, is_singular] = solve(wrapped(A), wrapped(B));
else
    values = gather(A);
    is_singular = all(isfinite(values(:))) && rcond(values) < eps(class(values));
    if ~is_singular
        X = by_host('mldivide', A, B);
    end
end
% The hosts warn, and give different answers, of which Octave's needs a least-squares solver.
if is_singular
    unsupported([name ' by a matrix that is singular to working precision']);
end
if from_right
    X = X.';
end
end

% The card's solver is real. A complex matrix makes a real system of twice the size.
function [X, is_singular] = solve(A, B)
[n, count] = size(B);
if ~isreal(A)
    [X, is_singular] = solve([real(A), -imag(A); imag(A), real(A)], [real(B); imag(B)]);
    X = part(X, 1:n, ':') + 1i * part(X, n + 1:2 * n, ':');
elseif ~isreal(B)
    [X, is_singular] = solve(A, [real(B), imag(B)]);
    X = part(X, ':', 1:count) + 1i * part(X, ':', count + 1:2 * count);
else
    [X, is_singular] = solve_real(A, B);
end
end

% One more right side, with no pattern, has a solution about as long as the inverse's norm.
function [X, is_singular] = solve_real(A, B)
[n, count] = size(B);
probe = sqrt(2) * cos((1:n)' .^ 2);
try
    X = by_card('solve', A, [B, probe]);
catch failure
    if ~strcmp(failure.identifier, 'gpubench:singular')
        rethrow(failure);
    end
    [X, is_singular] = deal(B, true);
    return
end
scale = gather(norm(A, 1));
condition = scale * gather(norm(part(X, ':', count + 1)));
is_singular = isfinite(scale) && ~(condition * eps(class(scale)) < 1);
X = part(X, ':', 1:count);
end
