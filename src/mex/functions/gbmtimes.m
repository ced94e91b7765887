function C = gbmtimes(varargin)
% GBMTIMES  Matrix product on the GPU.
%   C = GBMTIMES(A, B) is A * B, for full matrices that are both single or both
%   double, real or complex. C has their class.
%
%   If one operand is a number, it scales the other, whose class C has.
%   If one is a gbArray, so is C.
%
%   See also gbplus, gbArray, gbdevice.
C = compute('mtimes', varargin{:});
end
