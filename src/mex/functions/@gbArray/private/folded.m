function sizes = folded(sizes, count)
% The sizes as COUNT subscripts see them: the last spans all that remain.
sizes(end + 1:count) = 1;
sizes = [sizes(1:count - 1), prod(sizes(count:end))];
end
