function [R, positions] = reduction(name, varargin)
% NAME(A), NAME(A, DIM) or NAME(A, 'all'). POSITIONS are those of minima or maxima.
check_count(name, varargin, 1, 2);
A = varargin{1};
on_card = runs_on_card(name, A);
dim = {};
if numel(varargin) == 2 && strcmp(varargin{2}, 'all')
    A = reshape(A, [], 1);
elseif numel(varargin) == 2
    dim = {whole_numbers(name, 'DIM', varargin{2}, 1, 1)};
end

sizes = inspect(A);
if ~on_card || any(sizes == 0)
    if ~isempty(dim) && any(strcmp(name, {'min', 'max'}))
        dim = [{[]}, dim];
    end
    if nargout > 1
        [R, positions] = by_host(name, A, dim{:});
    else
        R = by_host(name, A, dim{:});
    end
    return
end
if isempty(dim)
    dim = {first_dimension(sizes)};
end
if strcmp(name, 'all') && ~islogical(A) && takes_nan_for_false(sizes, dim{1})
    A = A == A & A ~= 0;
end
if strcmp(name, 'mean')
    R = by_card('reduce', 'sum', A, dim{1}) ./ size(A, dim{1});
else
    R = by_card('reduce', name, A, dim{1});
end
if nargout > 1
    positions = by_card('reduce', name, A, dim{1}, 'positions');
end
end

% Octave's ALL does so along short rows, but not along long ones or columns.
function yes = takes_nan_for_false(sizes, dim)
sizes = folded(sizes, min(dim, numel(sizes) + 1) + 1);
yes = ~any(all(NaN(min([prod(sizes(1:end - 2)), sizes(end - 1)], [2 64])), 2));
end
