function places = some_ranges(extents, first, step)
% The offset and the strides of a range in each dimension of an array, for LAYOUT.
strides = cumprod([1, extents(1:end - 1)]);
places = [first * strides', step .* strides];
end
