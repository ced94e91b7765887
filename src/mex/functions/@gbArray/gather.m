function varargout = gather(varargin)
varargout = varargin;
for i = find(cellfun('isclass', varargin, 'gbArray'))
    G = varargin{i};
    if G.on_card && ~issparse(G.values)
        varargout{i} = gbmex('gather', G.token);
    else
        gbmex('inspect', G.token);  % refuses a stale one
        varargout{i} = G.values;
    end
end
end
