function N = norm(A, varargin)
on_card = runs_on_card('norm', A);
[p, dim] = read_options(varargin);
[sizes, type] = inspect(A);
if numel(sizes) > 2
    refuse('shape', 'norm takes a vector or a matrix, not %s', size_text(sizes));
elseif strcmp(type, 'logical')
    refuse('class', 'norm: the array must be single or double, not logical');
end
if isempty(dim) && any(sizes == 1)
    dim = first_dimension(sizes);
end
if isempty(dim) && ~strcmp(p, 'fro') && ~any(p == [1 2 Inf])
    unsupported(sprintf('the %g-norm of a matrix', p));
elseif ~ischar(p) && ~(p >= 0 || p == -Inf)
    unsupported(sprintf('the %g-norm', p));
end

if ~on_card || any(sizes == 0)
    N = by_host('norm', A, varargin{:});
elseif ~isempty(dim)
    N = vector_norm(A, p, dim);
elseif strcmp(p, 'fro')
    N = frobenius_norm(A);
elseif p == 2
    N = largest_singular_value(A);
else
    dim = 1 + (p == Inf);
    N = vector_norm(vector_norm(A, 1, dim), Inf, 3 - dim);
end
end

% Octave's 'columns' and 'rows' give a dimension.
function [p, dim] = read_options(options)
p = 2;
dim = [];
for i = 1:numel(options)
    option = options{i};
    if ~ischar(option)
        if i > 1 || isa(option, 'gbArray') || ~(isnumeric(option) && isscalar(option) && isreal(option))
            unsupported('norm with this P');
        end
        p = double(option);
    elseif i == 1 && any(strcmpi(option, {'inf', '-inf'}))
        p = str2double(option);
    elseif i == 1 && strcmpi(option, 'fro')
        p = 'fro';
    elseif i == numel(options) && any(strcmpi(option, {'columns', 'cols', 'rows'}))
        dim = 1 + strcmpi(option, 'rows');
    else
        unsupported(['norm with the option ' option]);
    end
end
end

function N = frobenius_norm(A)
N = vector_norm(vector_norm(A, 2, 1), 2, 2);
end

% Each squaring of A' * A doubles the digits by which its largest eigenvalue leads the rest, until
% that is all of the Frobenius norm. Rounding in the k-th squaring counts for only 2^-k.
function N = largest_singular_value(A)
N = frobenius_norm(A);
if ~(N > 0 & N < Inf)
    N = 0 * N;  % the built-in gives NaN for Inf too
    return
end
type = underlyingType(A);
N = double(N);
A = double(A) ./ N;
if size(A, 1) < size(A, 2)
    A = A';
end
for k = 1:-log2(eps(type))
    A = A' * A;
    shrinkage = frobenius_norm(A);
    N = N .* shrinkage .^ (2 ^ -k);
    A = A ./ shrinkage;
    if 1 - shrinkage < 2 ^ k * eps(type)
        break
    end
end
N = in_class(N, type);
end
