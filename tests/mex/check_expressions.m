function check_expressions(count, seed, longest)
% Draws COUNT expressions, and holds each step of them on gbArrays against the built-in on the same
% values. Now and then a side of an array is up to LONGEST.
rand('state', seed);
randn('state', seed);
warning('off', 'Octave:singular-matrix', 'local');
warning('off', 'Octave:nearly-singular-matrix', 'local');
outcomes = struct('equal', 0, 'both_fail', 0, 'refused', 0, 'overlooked', 0, 'wrong', 0);
for i = 1:count
    A = drawn_array(drawn_sizes(longest));
    G = gbArray(A);
    for depth = 1:randi(4)
        step = random_step(A);
        [outcome, result] = compare(step, A, G);
        outcomes.(outcome) = outcomes.(outcome) + 1;
        if ~strcmp(outcome, 'equal') || numel(result) > 100 * longest
            break
        end
        G = result;
        A = gather(G);
    end
end
fprintf('seed %d: %d equal, %d failed in both, %d refused, %d overlooked, %d wrong\n', ...
        seed, struct2cell(outcomes){:});
assert(outcomes.wrong == 0 && outcomes.equal > count);
clear G result
assert(held_arrays(), 0);
end

function sizes = drawn_sizes(longest)
sides = [0 1 1 1 2 2 3 3 4 5 7];
sizes = sides(randi(end, 1, 2 + (rand() < 0.2) + (rand() < 0.05)));
if rand() < 0.15
    sizes(randi(end)) = ceil(longest ^ sqrt(rand()));
end
if rand() < 0.15 && prod(sizes) < 100 * longest
    sizes(1:2) = ceil(sqrt(prod(sizes(1:2))));
end
end

function [outcome, result] = compare(step, A, G)
others = step.others;
for i = find(rand(size(others)) < 0.5)
    others{i} = gbArray(others{i});
end
[expected, refusal] = attempt(step.call, A, step.others);
[result, failure] = attempt(step.call, G, others);
outcome = 'wrong';
if isempty(failure) && isempty(refusal)
    fault = find_difference(result, expected, step, A);
    if isempty(fault)
        outcome = 'equal';
    end
elseif isempty(failure) && (any(cellfun(@isempty, [{A}, step.others])) || ...
                            ~isempty(strfind(refusal.message, 'float complex scalar')))
    outcome = 'overlooked';  % Octave finds fault with a few empty operands, and lacks an assignment
elseif isempty(failure)
    fault = ['the built-in fails: ' refusal.message];
else
    fault = failure.message;
    is_ours = strncmp(failure.identifier, 'gpubench:', 9);
    if is_ours && ~isempty(refusal)
        outcome = 'both_fail';
    elseif is_ours && ~isempty(regexp(fault, step.limits, 'once'))
        outcome = 'refused';
    end
end
if strcmp(outcome, 'wrong')
    operands = cellfun(@describe, [{A}, step.others], 'UniformOutput', false);
    fprintf('%s on %s: %s\n', step.text, strjoin(operands, ', '), fault);
end
end

function [result, failure] = attempt(call, first, others)
[result, failure] = deal([]);
try
    result = call(first, others{:});
catch failure
end
end

function text = describe(A)
text = sprintf('%s %s%s', mat2str(size(A)), repmat('complex ', 1, iscomplex(A)), class(A));
if ismatrix(A) && numel(A) <= 4
    text = [text ' ' mat2str(A, 4)];
end
end

function fault = find_difference(result, expected, step, A)
fault = '';
if ~isa(result, 'gbArray')
    fault = 'the result is not a gbArray';
    return
end
actual = gather(result);
if ~strcmp(underlyingType(result), class(expected)) || ~strcmp(class(actual), class(expected)) || ...
   ~isequal(size(result), size(actual), size(expected))
    fault = ['gave ' describe(actual) ' for ' describe(expected)];
    return
end
slack = 0;
if isfloat(expected)
    slack = double(eps(class(expected))) * double(step.rounding(double(expected), double(A), step.others{:}));
    slack = slack + (slack > 0) * double(realmin(class(expected)));
end
[actual, expected] = deal(double(actual), double(expected));
% C leaves open which parts of a complex result are NaN or infinite, and a sum's order changes that.
agree = actual == expected | abs(actual - expected) <= slack & isfinite(expected) | ...
        isnan(actual) & isnan(expected) | ...
        ~isfinite(actual) & ~isfinite(expected) & ~(isreal(actual) && isreal(expected));
wrong = find(~agree, 1);
if ~isempty(wrong)
    fault = sprintf('element %d is %s for %s', wrong, num2str(actual(wrong), 17), num2str(expected(wrong), 17));
elseif isreal(result) ~= isreal(expected) && all(isfinite(expected(:))) && ...
       ~(step.may_cancel && all(abs(imag(actual(:) - expected(:))) <= max(slack(:))))
    fault = 'one is complex and the other real';
end
end
