function Y = transform(name, X, varargin)
% FFT(X, N, DIM), FFT2(X, M, N), FFTN(X, SIZES) and their inverses.
on_card = runs_on_card(name, X);
[dims, points] = read_options(name, size(X), varargin);
if name(end) == 'n' && (isempty(X) || any(points == 0))  % Octave's own would divide by zero
    Y = zeros(points, 'like', +X);
    return
elseif ~on_card || isempty(X)
    Y = by_host(name, X, varargin{:});
    if ~isreal(Y) && isequal(size(X), size(Y)) && is_symmetric(gather(X), dims)
        Y = real(Y);
    end
    return
end
if islogical(X)
    X = double(X);
end
sizes = size(X);
wanted = sizes;
wanted(dims) = points;
if any(wanted ~= sizes)
    X = by_card('assemble', wanted, type_of(X), 0, repeated(prod(wanted)), ...
                X, layout(min(sizes, wanted), whole_array(sizes), whole_array(wanted)));
end
Y = X;
if all(points > 0)
    Y = by_card('transform', X, name(1) == 'i', dims(1), dims(end));
end
end

% The transform of such an array is real, though for some lengths Octave's is left with rounding.
function yes = is_symmetric(X, dims)
mirror = repmat({':'}, 1, ndims(X));
for dim = dims
    mirror{dim} = [1, size(X, dim):-1:2];
end
yes = isequal(X, conj(X(mirror{:})));
end

function [dims, points] = read_options(name, sizes, options)
switch name(end)
    case '2'
        dims = 1:2;
        lengths = options;
        counts = [0 2];
    case 'n'
        dims = 1:numel(sizes);
        lengths = options;
        counts = [0 1];
    otherwise
        dims = first_dimension(sizes);
        if numel(options) == 2
            dims = whole_numbers(name, 'DIM', options{2}, 1, 1);
        end
        lengths = options(1:min(end, 1));
        lengths(cellfun('isempty', lengths)) = [];
        counts = 0:2;
end
if ~any(numel(options) == counts)
    unsupported(sprintf('%s with %d arguments', name, 1 + numel(options)));
elseif dims(end) > numel(sizes)
    refuse('invalidInput', '%s: DIM must be from 1 to %d', name, numel(sizes));
end
points = sizes(dims);
if ~isempty(lengths)
    lengths = cellfun(@(N) whole_numbers(name, 'N', N, 0), lengths, 'UniformOutput', false);
    points = whole_numbers(name, 'N', [lengths{:}], 0, numel(dims));
end
end
