function R = reshape(A, varargin)
on_card = runs_on_card('reshape', A);
count = numel(A);
if numel(varargin) == 1
    sizes = whole_numbers('reshape', 'SIZE', varargin{1}, 0);
else
    free = cellfun('isempty', varargin);
    sizes = ones(size(varargin));
    sizes(~free) = cellfun(@(n) whole_numbers('reshape', 'SIZE', n, 0, 1), varargin(~free));
    if nnz(free) > 1
        refuse('invalidInput', 'reshape: only one size can be []');
    end
    sizes(free) = floor(count / max(prod(sizes), 1));
end
if numel(sizes) < 2 || prod(sizes) ~= count
    refuse('shape', 'reshape cannot make %s of %s', size_text(sizes), size_text(size(A)));
end
if on_card
    R = by_card('assemble', sizes, type_of(A), A, in_order(count));
else
    R = by_host('reshape', A, sizes);
end
end
