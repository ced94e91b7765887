function places = whole_array(sizes)
% The offset and the strides of an array's own elements, for LAYOUT.
places = [0, cumprod([1, sizes(1:end - 1)])];
end
