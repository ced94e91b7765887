function L = repeated(count)
% The layout that fills an array with one number.
L = layout(count, [0 0], [0 1]);
end
