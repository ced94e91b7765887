function G = holding(G, token)
% Makes a copy of G, which is on the card, stand for a new array there.
G.token = token;
G.values = [];
G.owner = gbOwner(token);
end
