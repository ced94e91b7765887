function C = gbplus(varargin)
% GBPLUS  Sum of two arrays on the GPU.
%   C = GBPLUS(A, B) is A + B, for full arrays of one size that are both single
%   or both double, real or complex. C has their class.
%
%   If one operand is a gbArray, so is C. A sum of ordinary arrays spends all
%   its time on transfers, so expect it to be no faster than A + B.
%
%   See also gbmtimes, gbArray, gbdevice.
C = compute('plus', varargin{:});
end
