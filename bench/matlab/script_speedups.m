function script_speedups(varargin)
% SCRIPT_SPEEDUPS  Time three ordinary scripts, on the host's arrays and on gbArrays.
%   SCRIPT_SPEEDUPS runs heat_steps, conjugate_gradients and ridge_regression in
%   double, and checks the card's results against the host's. The card's times
%   include the uploads and the gather, and follow a first call, which is shown too.
%
%   SCRIPT_SPEEDUPS(NAME, VALUE, ...) takes
%     heat      the grid's side; 4096, and [] for none
%     poisson   the cube's side; 100, and [] for none
%     ridge     the rows and the columns; [200000 500], and [] for none
%     repeats   of the host's run and of the card's, whose medians count; [1 5]
%
%   See also gbArray, paper_experiment.
parser = inputParser();
parser.FunctionName = 'script_speedups';
whole = @(n, counts) isnumeric(n) && any(numel(n) == counts) && all(n >= 1 & n == fix(n));
parser.addParameter('heat', 4096, @(n) whole(n, [0 1]));
parser.addParameter('poisson', 100, @(n) whole(n, [0 1]));
parser.addParameter('ridge', [200000 500], @(n) whole(n, [0 2]));
parser.addParameter('repeats', [1 5], @(n) whole(n, 2));
parser.parse(varargin{:});
options = parser.Results;
require_gpu('script_speedups');

if ~isempty(options.heat)
    compare('heat', @(U) heat_steps(U, 50), {rand(options.heat)}, 1e-12, options.repeats);
end
if ~isempty(options.poisson)
    A = poisson(options.poisson);
    compare('poisson', @(A, b) conjugate_gradients(A, b, 1e-8), {A, ones(size(A, 1), 1)}, 1e-6, ...
            options.repeats);
end
if ~isempty(options.ridge)
    X = rand(options.ridge);
    y = X * randn(size(X, 2), 1) + randn(size(X, 1), 1);
    compare('ridge', @(X, y) ridge_regression(X, y, 1), {X, y}, 1e-9, options.repeats);
end
end

function A = poisson(n)
T = spdiags(ones(n, 1) * [-1 2 -1], -1:1, n, n);
I = speye(n);
A = kron(kron(T, I), I) + kron(kron(I, T), I) + kron(kron(I, I), T);
end

function compare(name, script, inputs, tolerance, repeats)
[card, actual] = time_calls(@() on_card(script, inputs), 1 + repeats(2));
[host, expected] = time_calls(@() script(inputs{:}), repeats(1));
check = verdict(relative_error(actual(:), expected(:)), tolerance);
if ~strcmp(check.status, 'ok')
    error('gpubench:wrong', 'script_speedups: in %s, %s', name, check.reason);
end
fprintf('%-8s built in %.4g s, gbArray %.4g s (first call %.4g s), speedup %.3g, error %.1e\n', name, ...
        median(host), median(card(2:end)), card(1), median(host) / median(card(2:end)), check.error);
end

function result = on_card(script, inputs)
inputs = cellfun(@gbArray, inputs, 'UniformOutput', false);
result = gather(script(inputs{:}));
end

function [seconds, result] = time_calls(call, count)
seconds = zeros(1, count);
for i = 1:count
    started = tic();
    result = call();
    seconds(i) = toc(started);
end
end
