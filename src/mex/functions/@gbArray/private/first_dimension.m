function dim = first_dimension(sizes)
% The one that a function works along unless it is told another.
dim = max([1, find(sizes ~= 1, 1)]);
end
