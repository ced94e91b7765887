function G = deletion(G, subs, on_card)
% G(SUBS{:}) = [], which takes a range out of one dimension.
sizes = size(G);
extents = folded(sizes, numel(subs));
[first, step, count, is_colon] = read_ranges(subs, extents);
dim = find(~is_colon);
if numel(dim) > 1
    unsupported('deleting with more than one subscript that is not a colon');
elseif numel(subs) == 1 && ~is_colon && ~isvector(G)
    unsupported('deleting single elements of a matrix');
elseif numel(subs) > 1 && numel(subs) ~= numel(sizes)
    unsupported('deleting without a subscript for each dimension');
end
ends = range_ends(first, step, count);
check_within(ends, extents);
if isempty(dim)
    dim = 1;
end
if count(dim) == 0 && ~is_colon(dim)
    return
end

left = extents;
left(dim) = extents(dim) - count(dim);
if numel(subs) > 1
    new_sizes = left;
elseif is_colon
    new_sizes = [0 0];
elseif sizes(1) == 1
    new_sizes = [1, left];
else
    new_sizes = [left, 1];
end
if ~on_card
    values = gather(G);
    values(subs{:}) = [];
    G = gbArray(values);
    return
end

% What stays lies before the range, in its gaps, and after it. Each row is a start in the old array,
% a start in the new one, a count of runs, and their length.
gap = abs(step(dim)) - 1;
lowest = min(first(dim), ends(dim) - 1 - (gap + 1) * (count(dim) - 1));
runs = [0, 0, 1, lowest
        lowest + 1, lowest, max(count(dim) - 1, 0), gap
        ends(dim), ends(dim) - count(dim), 1, extents(dim) - ends(dim)];
inner = prod(extents(1:dim - 1));
copies = {};
for run = runs'
    copies(end + 1:end + 2) = {G, layout([inner * run(4), run(3), prod(extents(dim + 1:end))], ...
                                         [inner * run(1), 1, inner * [gap + 1, extents(dim)]], ...
                                         [inner * run(2), 1, inner * [gap, left(dim)]])};
end
G = by_card('assemble', new_sizes, type_of(G), copies{:});
end
