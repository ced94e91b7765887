function model = gbsvmtrain(y, X, text)
% GBSVMTRAIN  Train a support vector machine, as LIBSVM's svmtrain does.
%   MODEL = gbsvmtrain(Y, X, OPTIONS) learns the labels or targets Y from the
%   rows of X, which is single, double or sparse. OPTIONS is text with LIBSVM's
%   flags -s (0 or 3), -t (0 to 3), -d, -g, -r, -c, -p, -e, -m, -b, -wLABEL, -h
%   and -q. MODEL is LIBSVM's structure, so its svmpredict takes it too.
%
%   With -v N the result is the accuracy of N-fold cross-validation in per cent,
%   or a regression's mean squared error.
%
%   Example:
%     model = gbsvmtrain(y, X, '-t 0 -c 10 -b 1');
%     [labels, scores, chances] = gbsvmpredict([], rows, model, '-b 1');
%
%   See also gbsvmpredict, cuSVMTrain, gbload, gbdevice.
if nargin < 2
    error('gpubench:argumentCount', 'gbsvmtrain: takes 2 to 3 arguments, not %d', nargin);
elseif nargin < 3
    text = '';
end
options = svm_options('gbsvmtrain', text, 'stdgrcpembvhw');
model = gbmex('fit', y, X, options);
if options.flags.v > 0
    scores = svm_scores(model, y);
    model = scores(1 + (options.flags.s == 3));
else
    model.Parameters([1:3, 5]) = options.Parameters([1:3, 5]);
    model.SVs = sparse(double(model.SVs));
end
end
