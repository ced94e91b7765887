function [alphas, beta, svs] = cuSVMTrain(varargin)
% CUSVMTRAIN  Train a support vector machine with the RBF kernel on the GPU.
%   [ALPHAS, BETA, SVS] = cuSVMTrain(Y, TRAIN, C, GAMMA, []) classifies. Each
%   row of TRAIN is a sample, and Y holds their labels, +1 or -1. C bounds the
%   multipliers, and the kernel is exp(-GAMMA * norm(a - b)^2).
%
%   cuSVMTrain(Y, TRAIN, C, GAMMA, EPS) regresses on Y instead; errors up to EPS
%   cost nothing.
%
%   cuSVMTrain(Y, TRAIN, C, GAMMA, EPS, STOPPINGCRIT) sets the largest violation
%   of the optimality conditions that may remain. The default is 0.001.
%
%   The rows of SVS are the support vectors, and ALPHAS holds their signed
%   coefficients, the positive ones first. The decision value of a sample is
%   sum(ALPHAS .* kernel values) + BETA. The results have the class of TRAIN,
%   which is single or double. If TRAIN is sparse, so is SVS.
%
%   See also cuSVMPredict, gbload, gbdevice.
[alphas, beta, svs] = gbmex('train', varargin{:});
end
