function [C, varargout] = gbapply(command, varargin)
% GBMTIMES and GBPLUS with a gbArray, whose rules are stricter than the operators'.
operands = varargin;
on_card = true;
for i = find(cellfun('isclass', operands, 'gbArray'))
    G = operands{i};
    operands{i} = G.token;
    on_card = on_card && G.on_card && ~issparse(G.values);
end
if on_card
    [token, varargout{1:nargout - 1}] = gbmex(command, operands{:});
    C = holding(G, token);
else
    [operands{:}] = gather(varargin{:});
    [C, varargout{1:nargout - 1}] = gbmex(command, operands{:});
    C = gbArray(C);
end
end
