function L = in_order(count)
% The layout that copies all elements as they lie.
L = layout(count, [0 1], [0 1]);
end
