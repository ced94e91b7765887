function C = concatenation(name, varargin)
pieces = varargin;
dim = 1 + strcmp(name, 'horzcat');
if strcmp(name, 'cat')
    dim = whole_numbers(name, 'DIM', varargin{1}, 1, 1);
    pieces = varargin(2:end);
    if dim > 32
        refuse('shape', 'an array has at most 32 dimensions');
    end
end
on_card = runs_on_card(name, pieces{:});
start = 1;
if dim > 2 && numel(pieces) > 2  % leading 0x0 arrays do not add up to pages
    start = max([1, find(cellfun(@(X) ~isequal(size(X), [0 0]), pieces), 1)]);
end
sizes = size(pieces{start});
for i = start + 1:numel(pieces)
    sizes = joined_sizes(name, dim, sizes, size(pieces{i}));
end
if ~on_card
    C = by_host(name, varargin{:});
    return
end

samples = cellfun(@(X) cast(0, type_of(X)), pieces, 'UniformOutput', false);
rank = max(numel(sizes), dim);
places = whole_array(folded(sizes, rank));
copies = {};
for i = 1:numel(pieces)
    counts = folded(size(pieces{i}), rank) * ~isempty(pieces{i});
    copies(end + 1:end + 2) = {wrapped(pieces{i}), layout(counts, whole_array(counts), places)};
    places(1) = places(1) + counts(dim) * places(1 + dim);
end
C = by_card('assemble', sizes, class([samples{:}]), copies{:});
end

% Where the sizes disagree a 0x0 array is left out, and between brackets a 1x0 or 0x1 one too.
function sizes = joined_sizes(name, dim, first, second)
rank = max([numel(first), numel(second), dim]);
sizes = folded(first, rank);
added = folded(second, rank);
can_go = @(s) sum(s) == 1 && ~strcmp(name, 'cat');
are_matrices = numel(first) == 2 && numel(second) == 2;
if all(sizes == added | 1:rank == dim)
    sizes(dim) = sizes(dim) + added(dim);
    sizes = sizes(1:max([2, find(sizes ~= 1, 1, 'last')]));
elseif isequal(second, [0 0])
    sizes = first;
elseif isequal(first, [0 0])
    sizes = second;
elseif are_matrices && can_go(second)
    sizes = first * ~can_go(first);
elseif are_matrices && can_go(first)
    sizes = second;
else
    refuse('shape', '%s cannot join %s and %s', name, size_text(first), size_text(second));
end
end
