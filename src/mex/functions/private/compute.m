function varargout = compute(command, varargin)
% Runs a command of gbmex on ordinary arrays, gbArrays or both.
if any(cellfun('isclass', varargin, 'gbArray'))
    [varargout{1:max(nargout, 1)}] = gbArray.apply(command, varargin{:});
else
    [varargout{1:max(nargout, 1)}] = gbmex(command, varargin{:});
end
end
