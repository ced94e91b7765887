function step = random_step(A)
% One operation on A and some others. ROUNDING gives the error that is allowed, in units of eps, and
% LIMITS matches the refusals that the manual lists for it.
step = struct('others', {{}}, 'rounding', @(varargin) 0, 'limits', '^$', 'may_cancel', false);
kinds = {@unary, @binary, @binary, @reduction, @reduction, @norms, @shaping, @joining, @reading, ...
         @assigning, @assigning, @algebra, @transform};
step = feval(any_of(kinds), step, A);
step.call = eval(['@(A, B, C) ' step.text]);
end

function choice = any_of(choices)
choice = choices{ceil(rand() * end)};
end

function R = second_output(call, varargin)
[~, R] = call(varargin{:});
end

function A = assigned(A, subs, B)
warning('off', 'Octave:logical-conversion', 'local');
A(subs{:}) = B;
end

function A = deleted(A, subs)
A(subs{:}) = [];
end

function total = finite_sum(A)
total = sum(abs(double(A(isfinite(A)))));
end

% A's sizes, with some of them 1 or wrong.
function sizes = like(A)
sizes = size(A);
sizes(rand(size(sizes)) < 0.25) = 1;
grows = rand(size(sizes)) < 0.03 + 0.3 * (sizes == 1 & size(A) == 1);
sizes(grows) = randi([0 4], 1, nnz(grows));
end

function step = unary(step, A)
step.text = any_of({'-A', '+A', '~A', 'real(A)', 'imag(A)', 'conj(A)', 'single(A)', 'double(A)', 'abs(A)', ...
                    'sqrt(A)', 'exp(A)', 'log(A)', 'sin(A)', 'cos(A)', 'tanh(A)'});
step.rounding = @(R, A) 8 * (abs(R) + ~isreal(R) * strcmp(step.text, 'log(A)'));
end

function step = binary(step, A)
operator = any_of({'+', '-', '.*', './', '.\', '.^', '==', '~=', '<', '<=', '>', '>=', '&', '|', 'min', 'max', 'xor'});
[left, right] = deal(any_of({{'A', 'B'}, {'B', 'A'}}){:});
step.text = [left operator right];
if isletter(operator(1))
    step.text = sprintf('%s(%s, %s)', operator, left, right);
end
step.others = {drawn_array(any_of({like(A), like(A), [1 1]}))};
step.rounding = @(R, varargin) 4 * abs(R);
if strcmp(operator, '.^')
    step.rounding = @(R, A, B) 8 * abs(R) .* (1 + abs(log(abs(R))) + 4 * abs(A) + 4 * abs(double(B)));
end
% Once one power is complex, Octave takes all by their logarithms, which makes NaN of 0 and Inf.
if strcmp(operator, '.^') && ~all(isfinite(log([A(:); step.others{1}(:)])))
    step.text = sprintf('abs(%s) .^ real(%s)', left, right);
    step.rounding = @(R, A, B) 16 * abs(R) .* (1 + abs(double(B)) + abs(A));
end
step.may_cancel = any(strcmp(operator, {'.*', './', '.\', '.^'}));
end

function step = reduction(step, A)
dim = any_of({'', ', 1', ', 2', ', 3', ', 5'});
skip = repmat(', []', 1, ~isempty(dim));
name = any_of({'sum', 'mean', 'any', 'all', 'min', 'max', 'dot'});
step.text = [name '(A' dim ')'];
if any(strcmp(name, {'min', 'max'}))
    step.text = [any_of({[name '('], ['second_output(@' name ', ']}) 'A' skip dim ')'];
    % Whether Octave passes over a number with one part NaN and one infinite depends on where it lies.
    if any(isnan(A(:)) & isinf(A(:)))
        step.text = 'A';
    end
elseif strcmp(name, 'dot')
    step.text = ['dot(A, B' dim ')'];
    step.others = {drawn_array(any_of({size(A), size(A), size(A), fliplr(size(A))}))};
    step.rounding = @(R, A, B) 8 * finite_sum(A) * max([1; abs(double(B(isfinite(B))(:)))]);
else
    step.rounding = @(R, A) 8 * finite_sum(A);
end
step.may_cancel = true;
end

function step = norms(step, A)
p = any_of({'', '', ', 1', ', 2', ', Inf', ', -Inf', ', ''fro''', ', ''inf''', ', 3', ', 0', ', 0.5'});
step.text = ['norm(A' p any_of({'', '', '', ', ''rows''', ', ''columns'''}) ')'];
if rand() < 0.2 && all(isfinite(single(A(:)) .^ 4))  % Octave's own overflows
    step.text = any_of({'vecnorm(A)', 'vecnorm(A, 1)', 'vecnorm(A, Inf, 2)', 'vecnorm(A, 3, 3)'});
end
% Whether Octave's norms see a NaN, or stop at two Infs, depends on where they lie.
if ~all(isfinite(A(:))) && ~(isreal(A) && isvector(A))
    step.text = 'A';
end
step.rounding = @(R, A) (16 + numel(A) / 4) * R;
step.limits = 'norm of a matrix';
end

function step = shaping(step, A)
step.text = any_of({'A''', 'A.''', 'A(:)', 'reshape(A, [], 2)', 'reshape(A, 1, 1, [])', 'reshape(A, 3, [], 1)', ...
                    sprintf('reshape(A, %s)', mat2str(fliplr(size(A)))), 'zeros(2, 3, ''like'', A)', ...
                    'ones(size(A), ''like'', A)', 'ones(2, ''like'', A)', 'zeros(-1, 2, 2, ''like'', A)'});
end

function step = joining(step, A)
dim = randi(3);
for i = 1:2
    sizes = [size(A), 1];
    sizes(dim) = randi([0 3]);
    step.others{i} = drawn_array(any_of({sizes, sizes, sizes, sizes, [0 0], [1 0], [0 1], like(A)}));
end
order = any_of({'A, B', 'B, A', 'A, B, C', 'C, B, A'});
forms = {['vertcat(' order ')'], ['horzcat(' order ')'], ['cat(3, ' order ')']};
step.text = any_of({forms{dim}, forms{dim}, sprintf('cat(%d, %s)', dim, order)});
end

% As a script would have them, and each as an expression without END. A few reach past the end.
function [text, plain] = subscripts(A)
count = any_of({1, 2, 2, ndims(A), ndims(A), ndims(A), 3});
extents = cell(1, count);
[extents{:}] = size(A);
if count == 1
    extents = {numel(A)};
end
for i = count:-1:1
    words{i} = any_of({':', ':', ':', '1', 'end', '2:end', '1:end-1', 'end:-1:1', '1:2:end', 'end:-3:2', '[]', ...
                       '(1:end)''', '2:1', 'ceil(end/2)', 'end+1', '[1 end+2]', '1:end'});
    plain{i} = regexprep(words{i}, {'end', '^:$'}, {sprintf('%d', extents{i}), ''':'''});
end
text = strjoin(words, ', ');
end

function step = reading(step, A)
step.text = ['A(' subscripts(A) ')'];
end

function step = assigning(step, A)
[~, words] = subscripts(A);
subs = cellfun(@eval, words, 'UniformOutput', false);
sizes = cellfun(@numel, subs);
for i = find(strcmp(subs, ':'))
    sizes(i) = any_of({size(A, i), prod(size(A)(i:end))});
end
if prod(sizes) > 100 * (numel(A) + 100)  % two colons that each span a long A would fill the memory
    sizes = size(A);
end
sizes(end + 1) = 1;
list = ['{' strjoin(words, ', ') '}'];
step.others = {drawn_array(any_of({sizes, sizes, sizes, [1, sizes], [1 1], [1 1], [2 3], [1 3]}))};
step.text = ['assigned(A, ' list ', B)'];
if numel(subs) > 2 && (isempty(A) || any(sizes == 0))  % whether Octave sees a mismatch here is chance
    step.others = {drawn_array([1 1])};
end
if rand() < 0.25 || isequal(size(step.others{1}), [0 0])
    step.text = ['deleted(A, ' list ')'];
    step.limits = 'deleting';
end
end

function step = algebra(step, A)
[m, n] = size(A);
width = randi([0 4]);
step.may_cancel = true;
if ismatrix(A) && m == n && rand() < 0.7 && all(isfinite(A(:)))
    step.text = any_of({'A \ B', 'B.'' / A'});
    step.others = {drawn_array([m, width], true)};
    step.rounding = @(R, A, B) 8 * m * cond(A) * norm(R(:), Inf);
    step.limits = 'singular';
    return
end
[step.text, sizes] = deal(any_of({{'A * B', [n, width]}, {'B * A', [width, m]}, {'A * B', [1 1]}, ...
                                  {'A / B', [1 1]}, {'B \ A', [1 1]}}){:});
step.others = {drawn_array(sizes, true)};
if ~ismatrix(A)  % Octave would multiply its pages side by side, which MATLAB refuses
    step.others = {drawn_array([1 1], true)};
end
step.rounding = @(R, A, B) 8 * (abs(R) + finite_sum(A) * norm(double(B(:)), Inf));
end

function step = transform(step, A)
step.text = [any_of({'', 'i'}), ...
             any_of({'fft(A)', 'fft(A, 4)', 'fft(A, [], 1)', 'fft(A, [], 2)', 'fft(A, 5, 2)', 'fft(A, [], 3)', ...
                     'fft2(A)', 'fft2(A, 3, 4)', 'fftn(A)', 'fftn(A, size(A) + 1)', 'fft(A, 0)', 'fft(A, 1)'})];
% How far NaN spreads depends on the algorithm. Octave leaves one logical point logical.
% Its FFTN of an empty array hangs.
if ~all(isfinite(A(:))) || (isempty(A) && any(step.text == 'n')) || ...
   (islogical(A) && (any(size(A) == 1) || any(step.text == '1')))
    step.text = 'A';
end
step.rounding = @(R, A) 8 * finite_sum(A);
step.may_cancel = true;
end
