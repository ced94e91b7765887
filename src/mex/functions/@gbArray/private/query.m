function answer = query(name, G, varargin)
[sizes, type, is_real] = gbmex('inspect', G.token);
is_matrix = numel(sizes) == 2;
switch name
    case 'issparse', answer = issparse(G.values);
    case 'isscalar', answer = all(sizes == 1);
    case 'isempty', answer = any(sizes == 0);
    case 'numel', answer = prod(sizes);
    case 'ndims', answer = numel(sizes);
    case 'length', answer = max(sizes) * all(sizes);
    case 'rows', answer = sizes(1);
    case 'columns', answer = sizes(2);
    case 'ismatrix', answer = is_matrix;
    case 'isvector', answer = is_matrix && any(sizes == 1);
    case 'isrow', answer = is_matrix && sizes(1) == 1;
    case 'iscolumn', answer = is_matrix && sizes(2) == 1;
    case 'issquare', answer = is_matrix && sizes(1) == sizes(2);
    case 'isreal', answer = is_real;
    case 'iscomplex', answer = ~is_real;
    case {'isnumeric', 'isfloat'}, answer = ~strcmp(type, 'logical');
    case {'islogical', 'isbool'}, answer = strcmp(type, 'logical');
    case 'underlyingType', answer = type;
end
end
