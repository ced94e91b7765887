function varargout = by_host(name, varargin)
% Runs the built-in: where there is no card, or on an empty array, which has no values to move.
operands = cellfun(@gather, varargin, 'UniformOutput', false);
try
    [varargout{1:max(nargout, 1)}] = feval(name, operands{:});
catch failure
    kind = 'invalidInput';
    if ~isempty(regexpi(failure.message, 'nonconformant|incompatible|must agree|same size', 'once'))
        kind = 'shape';
    elseif ~isempty(regexpi(failure.message, 'out of memory|exceeds maximum array size', 'once'))
        kind = 'outOfMemory';
    end
    refuse(kind, '%s', failure.message);
end
varargout = cellfun(@gbArray, varargout, 'UniformOutput', false);
end
