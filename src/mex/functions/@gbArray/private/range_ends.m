function ends = range_ends(first, step, count)
% The highest subscript of each range, or 0 for an empty one.
ends = (count > 0) .* (1 + max(first, first + step .* (count - 1)));
end
