function truth = logical(G)
% An ordinary array, since IF, WHILE, && and || call this and take no other.
if ~strcmp(type_of(G), 'logical')
    G = G | false;
end
truth = gather(G);
end
