function N = vecnorm(A, varargin)
check_count('vecnorm', [{[]}, varargin], 1, 3);
on_card = runs_on_card('vecnorm', A);
options = {2, first_dimension(size(A))};
options(1:numel(varargin)) = varargin;
[p, dim] = options{:};
dim = whole_numbers('vecnorm', 'DIM', dim, 1, 1);
if ~(isa(p, 'double') && isscalar(p) && isreal(p) && p > 0)
    unsupported('vecnorm with this P');
elseif islogical(A)
    refuse('class', 'vecnorm: the array must be single or double, not logical');
end
if on_card && ~isempty(A)
    N = vector_norm(A, p, dim);
else
    N = by_host('vecnorm', A, varargin{:});
end
end
