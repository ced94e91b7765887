function last = end(G, position, count)
extents = folded(size(G), count);
last = extents(position);
end
