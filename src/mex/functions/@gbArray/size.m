function varargout = size(G, varargin)
if nargin > 1
    dims = cellfun(@(dim) whole_numbers('size', 'DIM', dim, 1), varargin, 'UniformOutput', false);
end
sizes = gbmex('inspect', G.token);
if nargin > 1
    sizes(end + 1) = 1;
    sizes = sizes(min([dims{:}], end));
end
if nargout <= 1
    varargout = {sizes};
else
    varargout = num2cell(folded(sizes, nargout));
end
end
