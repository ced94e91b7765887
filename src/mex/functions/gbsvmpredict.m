function [predicted, scores, values] = gbsvmpredict(y, X, model, text)
% GBSVMPREDICT  Predict with a support vector machine, as LIBSVM's svmpredict does.
%   [PREDICTED, SCORES, VALUES] = gbsvmpredict(Y, X, MODEL) gives a label or a
%   regression value for each row of X. MODEL comes from gbsvmtrain or from
%   LIBSVM's svmtrain. SCORES holds the accuracy in per cent, the mean squared
%   error and the squared correlation against Y, or is empty if Y is. VALUES has
%   a column of decision values for each pair of classes.
%
%   gbsvmpredict(Y, X, MODEL, '-b 1') gives the likeliest labels, and in VALUES a
%   column of probabilities for each class in MODEL.Label. MODEL must have been
%   trained with -b 1.
%
%   See also gbsvmtrain, cuSVMPredict, gbdevice.
if nargin < 3
    error('gpubench:argumentCount', 'gbsvmpredict: takes 3 to 4 arguments, not %d', nargin);
elseif nargin < 4
    text = '';
end
options = svm_options('gbsvmpredict', text, 'b');
if ~isempty(y) && numel(y) ~= size(X, 1)
    error('gpubench:shape', 'gbsvmpredict: y must be empty or have a value for each row of X');
end
if isfield(model, 'SVs') && isfloat(model.SVs) && isfloat(X)
    % Absent features are 0, and LIBSVM's SVs end at the last column in use.
    X = widened(X, size(model.SVs, 2));
    model.SVs = widened(model.SVs, size(X, 2));
    if isa(X, 'single')
        model.SVs = single(full(model.SVs));
    end
end
[predicted, values] = gbmex('apply', X, model, options.flags.b);
values = values.';
scores = [];
if ~isempty(y)
    scores = svm_scores(predicted, y);
end
end

function A = widened(A, columns)
if size(A, 2) < columns
    A = [A, zeros(size(A, 1), columns - size(A, 2), 'like', A)];
end
end
