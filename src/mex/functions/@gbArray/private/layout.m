function L = layout(counts, from, to)
% A strided copy for gbmex's 'assemble'. FROM and TO each hold the first element's offset, and then
% a stride for each of the COUNTS.
L = [0, counts; from; to];
end
