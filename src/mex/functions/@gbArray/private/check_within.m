function check_within(ends, extents)
i = find(ends > extents, 1);
if ~isempty(i)
    refuse('index', 'subscript %d reaches %d, beyond the bound %d', i, ends(i), extents(i));
end
end
