function G = by_card(varargin)
% Runs a command of gbmex that has a gbArray among its arguments, and makes a new one.
for i = find(cellfun('isclass', varargin, 'gbArray'))
    G = varargin{i};
    varargin{i} = G.token;
end
G = holding(G, gbmex(varargin{:}));
end
