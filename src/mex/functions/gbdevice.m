function info = gbdevice(varargin)
% GBDEVICE  Tell or choose the device that gpubench's functions use.
%   INFO = GBDEVICE() describes it. The first call of any function opens GPU 0
%   or, where there is none, the CPU.
%     isGpu            true on a GPU, false on the CPU
%     index            of the GPU, or -1
%     name             of the card or the processor
%     reason           why no GPU could be opened, or ''
%     availableMemory  in bytes
%     arrays           how many gbArrays it holds
%     facts            versions and other details, as text
%
%   GBDEVICE('gpu') and GBDEVICE('gpu', INDEX) choose a GPU, numbered from 0. It
%   is an error if it cannot be used. GBDEVICE('cpu') chooses the CPU.
%
%   GBDEVICE('reset') releases the device and all its memory, as CLEAR ALL and
%   EXIT do. A reset or a change of device makes existing gbArrays stale.
%
%   See also gbArray, gbmtimes, gbplus, gbfft, cuSVMTrain, gbload, gbmexcuda.
if nargin > 0
    gbmex('select', varargin{:});
end
if nargin == 0 || nargout > 0
    info = gbmex('describe');
end
end
