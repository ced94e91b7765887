function C = operator(name, varargin)
% Loops are made of these, so each statement here costs every script some microseconds.
operands = varargin;
for i = find(cellfun('isclass', operands, 'gbArray'))
    C = operands{i};
    operands{i} = C.token;
end
token = gbmex('operator', name, operands{:});
if isempty(token)
    C = by_host(name, varargin{:});
else
    C = holding(C, token);
end
end
