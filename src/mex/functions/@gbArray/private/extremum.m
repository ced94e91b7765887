function varargout = extremum(name, varargin)
check_count(name, varargin, 1, 3);
if numel(varargin) == 2 && nargout <= 1
    varargout = {operator(name, varargin{:})};
elseif numel(varargin) == 1 || (numel(varargin) == 3 && isempty(varargin{2}))
    [varargout{1:nargout}] = reduction(name, varargin{1:2:end});
else
    refuse('invalidInput', '%s of two arrays takes no DIM, and gives no positions', name);
end
end
