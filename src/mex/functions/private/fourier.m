function Y = fourier(command, varargin)
% Brings the optional length and dimension of fft and ifft to a transform along columns.
name = ['gb' command];
if numel(varargin) < 1 || numel(varargin) > 3
    error('gpubench:argumentCount', '%s: takes 1 to 3 arguments, not %d', name, numel(varargin));
end
X = varargin{1};
if isa(X, 'gbArray')
    Y = feval(command, varargin{:});
    return
end
if numel(varargin) == 1
    Y = gbmex(command, X);
    return
end
if ~isfloat(X)
    error('gpubench:class', '%s: with N or DIM, X must be single or double, not %s', name, class(X));
end

dim = max([1, find(size(X) ~= 1, 1)]);
if numel(varargin) == 3
    dim = whole(varargin{3}, 1, ndims(X), name, 'DIM');
end
points = size(X, dim);
if ~isempty(varargin{2})
    points = whole(varargin{2}, 0, Inf, name, 'N');
end
if issparse(X)
    error('gpubench:sparse', '%s: X is sparse; convert it with full()', name);
end

order = [dim, 1:dim - 1, dim + 1:ndims(X)];
X = permute(X, order);
sizes = size(X);
kept = min(points, sizes(1));
columns = prod(sizes(2:end));
Y = [reshape(X(1:kept, :), kept, columns); zeros(points - kept, columns, class(X))];
if points > 1  % one point is its own transform, and one row would be taken for a vector
    Y = gbmex(command, Y);
end
Y = ipermute(reshape(Y, [points, sizes(2:end)]), order);
end

function value = whole(value, least, most, name, what)
if ~(isnumeric(value) && isscalar(value) && isreal(value) && isfinite(value) && ...
     value == fix(value) && value >= least && value <= most)
    error('gpubench:invalidInput', '%s: %s must be a whole number from %d to %d', ...
          name, what, least, most);
end
value = double(value);
end
