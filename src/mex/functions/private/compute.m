function result = compute(command, varargin)
% Runs a command of gbmex on ordinary arrays, gbArrays or both.
if any(cellfun('isclass', varargin, 'gbArray'))
    result = gbArray.apply(command, varargin{:});
else
    result = gbmex(command, varargin{:});
end
end
