function G = subsasgn(G, index, V)
% Makes a new array, since other variables may share the old one.
if numel(index) > 1 || ~strcmp(index.type, '()') || isempty(index.subs)
    unsupported(['assigning with ' index.type]);
end
if builtin('isempty', G) && isa(V, 'gbArray')  % a variable that does not exist yet
    G = zeros(0, 0, 'like', V);
end
on_card = runs_on_card('assigning', G, V);
if isa(V, 'double') && isequal(size(V), [0 0])
    G = deletion(G, index.subs, on_card);
    return
end

sizes = size(G);
given = size(V);
extents = folded(sizes, numel(index.subs));
[first, step, count, is_colon] = read_ranges(index.subs, extents);
if ~any(sizes) && numel(count) > 1
    count = open_counts(count, is_colon, given);
    grown = range_ends(first, step, count);
else
    grown = max(extents, range_ends(first, step, count));
end
if prod(given) ~= 1 && ~fits(given, count)
    if numel(count) == 1 || prod(given) > 0 || prod(count) > 0
        refuse('shape', 'cannot assign %s values to %s places', size_text(given), size_text(count));
    end
    grown = extents;
end
new_sizes = grown_sizes(sizes, extents, grown);
if ~on_card
    G = by_host('subsasgn', G, index, V);
    return
end

type = assigned_type(G, V);
if strcmp(type, 'logical') && ~islogical(V)
    V = wrapped(V) | false;
end
if prod(given) ~= 1
    V = wrapped(V);
end
from = whole_array(count) * (prod(given) ~= 1);
copies = {G, layout(extents, whole_array(extents), whole_array(grown)), ...
          V, layout(count, from, some_ranges(grown, first, step))};
if any(grown > extents)
    copies = [{0, repeated(prod(grown))}, copies];
end
G = by_card('assemble', new_sizes, type, copies{:});
end

% The hosts and their versions differ in this, so it is tried on one number.
function type = assigned_type(G, V)
type = type_of(G);
if ~strcmp(type, type_of(V))
    sample = cast([0 0], type);
    sample(1) = cast(1i * ~isreal(V), type_of(V));
    type = class(sample);
end
end

function yes = fits(given, count)
if numel(count) == 1
    yes = prod(given) == count;
else
    yes = isequal(given(given ~= 1), count(count ~= 1));
end
end

% In an array whose sizes are all 0, colons take their lengths from the values.
function count = open_counts(count, is_colon, given)
spans = is_colon | count ~= 1;
if ~all(is_colon) && nnz(spans) ~= numel(given)
    given = given(given ~= 1);
end
given(end + 1:numel(count)) = 1;
turn = cumsum(spans);
count(is_colon) = given(turn(is_colon));
end

function sizes = grown_sizes(sizes, extents, grown)
if all(grown == extents)
    return
elseif numel(grown) >= numel(sizes) || (numel(grown) > 1 && ~any(sizes))
    sizes = grown;
elseif numel(sizes) == 2 && sizes(1) <= 1
    sizes = [1, grown];
elseif numel(sizes) == 2 && sizes(2) == 1
    sizes = [grown, 1];
else
    refuse('index', 'a %s array cannot grow by so few subscripts', size_text(sizes));
end
end
