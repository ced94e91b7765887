function [first, step, count, is_colon] = read_ranges(subs, extents)
% Each subscript as a range, with FIRST counted from 0. A colon spans its one of the EXTENTS.
persistent is_octave
if isempty(is_octave)
    is_octave = exist('OCTAVE_VERSION', 'builtin') > 0;
end
is_colon = strcmp(subs, ':');
first = zeros(size(extents));
step = first + 1;
count = extents;
for i = find(~is_colon)
    index = subs{i};
    if isa(index, 'gbArray') || ~isnumeric(index)
        unsupported(sprintf('indexing by a %s array', class(index)));
    end
    count(i) = numel(index);
    if count(i) == 0
        continue
    end
    last = [];
    if count(i) > 2 && is_octave && ~isempty(strfind(typeinfo(index), 'range'))
        % Octave keeps no elements of a range, and making them would take longer than the copy.
        last = double(index(count(i)));
        index = [index(1), index(2)];
    end
    index = full(double(index(:)));
    known = [index; last];
    if ~(isreal(known) && all(known >= 1 & known <= flintmax() & known == fix(known)))
        refuse('index', 'a subscript must be a whole number from 1');
    end
    first(i) = index(1) - 1;
    if count(i) > 1
        step(i) = index(2) - index(1);
        if step(i) == 0 || any(diff(index) ~= step(i))
            unsupported('indexing by a list that is not a range');
        end
    end
end
end
