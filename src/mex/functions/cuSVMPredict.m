function prediction = cuSVMPredict(varargin)
% CUSVMPREDICT  Predict with a support vector machine on the GPU.
%   PREDICTION = cuSVMPredict(TEST, SVS, ALPHAS, BETA, GAMMA, REGIND) gives a
%   column with one value for each row of TEST. SVS, ALPHAS and BETA come from
%   cuSVMTrain, and GAMMA is the one used there.
%
%   With REGIND = 0 the values are labels, +1 or -1. With REGIND = 1 they are
%   regression values or, for a classifier, decision values. They are single if
%   TEST and SVS are, and double otherwise. Either may be sparse.
%
%   See also cuSVMTrain, gbdevice.
prediction = gbmex('predict', varargin{:});
end
