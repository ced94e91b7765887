function varargout = subsref(G, index)
if ~strcmp(index(1).type, '()')
    unsupported(['indexing with ' index(1).type]);
end
on_card = runs_on_card('indexing', G);
subs = index(1).subs;
if ~isempty(subs)
    [sizes, type] = gbmex('inspect', G.token);
    extents = folded(sizes, numel(subs));
    [first, step, count, is_colon] = read_ranges(subs, extents);
    check_within(range_ends(first, step, count), extents);
    if on_card
        G = by_card('assemble', result_sizes(sizes, subs, count, is_colon), type, ...
                    G, layout(count, some_ranges(extents, first, step), whole_array(count)));
    else
        G = by_host('subsref', G, index(1));
    end
end
if numel(index) > 1
    G = subsref(G, index(2:end));
end
varargout = {G};
end

% One subscript gives its own shape, but a vector's part lies as the vector does.
function result = result_sizes(sizes, subs, count, is_colon)
if numel(subs) > 1
    result = count;
elseif is_colon
    result = [count, 1];
else
    result = size(subs{1});
    if nnz(sizes ~= 1) == 1 && nnz(result ~= 1) == 1
        result = sizes;
        result(sizes ~= 1) = count;
    end
end
end
