function D = dot(varargin)
check_count('dot', varargin, 2, 3);
[A, B] = varargin{1:2};
on_card = runs_on_card('dot', A, B);
[sizes, type, is_real] = inspect(A);
[other_sizes, other_type] = inspect(B);
dim = {};
if nargin > 2
    dim = {whole_numbers('dot', 'DIM', varargin{3}, 1, 1)};
end
if any(strcmp('logical', {type, other_type}))
    refuse('class', 'dot: the operands must be single or double, not logical');
elseif numel(sizes) ~= numel(other_sizes) || any(sizes ~= other_sizes)
    if nargin > 2 || ~(isvector(A) && isvector(B) && numel(A) == numel(B))
        refuse('shape', 'dot: the sizes must be equal, but they are %s and %s', ...
               size_text(sizes), size_text(other_sizes));
    end
    B = B.';
end

if ~on_card || any(sizes == 0)
    D = by_host('dot', A, B, dim{:});
    return
end
if ~is_real
    A = conj(A);
end
if isempty(dim)
    dim = {first_dimension(sizes)};
end
D = by_card('reduce', 'sum', A .* B, dim{1});
end
