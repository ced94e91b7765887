function [C, fallback] = gbmtimes(varargin)
% GBMTIMES  Matrix product on the GPU.
%   C = GBMTIMES(A, B) is A * B, for full matrices that are both single or both
%   double, real or complex. C has their class.
%
%   If one operand is a number, it scales the other, whose class C has.
%   If one is a gbArray, so is C.
%
%   [C, FALLBACK] = GBMTIMES(A, B, 'split32') multiplies single matrices on the
%   tensor cores, with about the accuracy of single. Where that would be slower or
%   less accurate, it is the ordinary product, and FALLBACK is the reason as text.
%
%   See also gbplus, gbArray, gbdevice.
fallback = '';
if nargin ~= 3 || ~(ischar(varargin{3}) || isa(varargin{3}, 'string'))
    C = compute('mtimes', varargin{:});
elseif strcmpi(varargin{3}, 'split32')
    [C, fallback] = compute('split32', varargin{1:2});
else
    error('gpubench:invalidInput', 'gbmtimes: the third argument can only be ''split32''');
end
end
