function [best, grid, model] = gbsvmtune(y, X, varargin)
% GBSVMTUNE  Choose an SVM's C and gamma by cross-validation on a grid.
%   BEST = gbsvmtune(Y, X) searches the grid of LIBSVM's grid.py, C = 2.^(-5:2:15)
%   and gamma = 2.^(-15:2:3), in 5 folds. BEST has the fields c, gamma, epsilon,
%   score and on_edge. The score is what gbsvmtrain gives with -v: the accuracy in
%   per cent, or a regression's mean squared error. Ties go to the smaller C.
%
%   gbsvmtune(Y, X, OPTIONS) takes gbsvmtrain's flags. -v sets the folds, and
%   each of -c, -g and -p fixes its parameter.
%
%   gbsvmtune(..., NAME, VALUE) takes:
%     'c', 'gamma', 'epsilon'  the values to try; the last in regression
%     'balanced'               true scores by the mean of each class's accuracy
%     'scale'                  true maps each feature to [-1, 1], in each fold by
%                              the ranges of its own training rows
%
%   [BEST, GRID, MODEL] = gbsvmtune(...) also gives the whole grid and the model
%   at the best point. GRID.score(i, j, k) and GRID.stopped_short(i, j, k) belong
%   to GRID.c(i), GRID.gamma(j) and GRID.epsilon(k). With 'scale', the model
%   predicts from BEST.scale(ROWS).
%
%   Example:
%     [best, grid, model] = gbsvmtune(y, X, '-s 3 -v 10', 'epsilon', [0.01 0.1 1]);
%     imagesc(log2(grid.gamma), log2(grid.c), grid.score(:, :, 1));
%
%   See also gbsvmtrain, gbsvmpredict.
if nargin < 2
    error('gpubench:argumentCount', 'gbsvmtune: takes 2 arguments or more, not %d', nargin);
end
text = '';
if mod(numel(varargin), 2) == 1
    text = varargin{1};
    varargin(1) = [];
end
options = svm_options('gbsvmtune', text, 'stdgrcpembvhw');
search = read_search(options.flags, text, varargin, max(size(X, 2), 1));
[scores, stopped_short, place] = gbmex('tune', y, X, options, search);

shape = [numel(search.c), numel(search.gamma), numel(search.epsilon)];
unit = 1 + 99 * (options.flags.s == 0);
grid = struct('c', search.c, 'gamma', search.gamma, 'epsilon', search.epsilon, ...
              'score', unit * reshape(scores, shape), ...
              'stopped_short', reshape(stopped_short ~= 0, shape));
[i, j, k] = ind2sub(shape, place);
values = [grid.c(i), grid.gamma(j), grid.epsilon(k)];
at_end = [i, j, k] == 1 | [i, j, k] == shape;
best = struct('c', values(1), 'gamma', values(2), 'epsilon', values(3), ...
              'score', grid.score(place), 'on_edge', any(at_end & shape > 1 & values > 0));
if search.scale
    best.scale = scaling_of(X);
    X = best.scale(X);
end
if nargout > 2
    model = gbsvmtrain(y, X, [text, sprintf(' -v 0 -c %.17g -g %.17g -p %.17g', values)]);
end
end

function search = read_search(flags, text, pairs, features)
search = struct('c', 2 .^ (-5:2:15), 'gamma', 2 .^ (-15:2:3), 'epsilon', flags.p, ...
                'balanced', 0, 'scale', 0);
words = regexp(text, '\S+', 'match');
if any(strcmp(words, '-c'))
    search.c = flags.c;
end
if any(strcmp(words, '-g')) || flags.t == 0
    search.gamma = flags.g;
end
for i = 1:2:numel(pairs)
    [name, value] = pairs{i:i + 1};
    if ~ischar(name) || ~isfield(search, lower(name))
        error('gpubench:invalidInput', 'gbsvmtune: the names are %s', ...
              strjoin(fieldnames(search)', ', '));
    elseif ~(isnumeric(value) || islogical(value)) || ~isreal(value)
        error('gpubench:class', 'gbsvmtune: %s must be real numbers', name);
    end
    search.(lower(name)) = unique(full(double(value(:)')));
end
search.gamma(search.gamma == 0) = 1 / features;
search.gamma = unique(search.gamma);
end

function scale = scaling_of(X)
low = full(min(X, [], 1));
range = full(max(X, [], 1)) - low;
varies = range > 0;
scale = @(rows) varies .* (2 * (full(rows) - low) ./ (range + ~varies) - 1);
end
