function yes = runs_on_card(name, varargin)
% Whether these operands' gbArrays are on a card. Refuses any but full arrays of our three classes.
yes = true;
for i = 1:numel(varargin)
    X = varargin{i};
    if isa(X, 'gbArray')
        yes = yes && X.on_card;
        X = X.values;
    end
    if issparse(X)
        unsupported([name ' of a sparse matrix']);
    elseif ~(isfloat(X) || islogical(X))
        unsupported([name ' with an operand of class ' class(X)]);
    end
end
end
