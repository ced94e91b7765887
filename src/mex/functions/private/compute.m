function varargout = compute(command, varargin)
% Runs a command of gbmex on ordinary arrays, gbArrays or both.
if any(cellfun('isclass', varargin, 'gbArray'))
    [varargout{1:max(nargout, 1)}] = gbapply(command, varargin{:});
else
    [varargout{1:max(nargout, 1)}] = gbmex(command, varargin{:});
end
end
