function [sizes, type, is_real] = inspect(X)
% Of either kind of array, and quicker than three methods.
if isa(X, 'gbArray')
    [sizes, type, is_real] = gbmex('inspect', X.token);
else
    sizes = size(X);
    type = class(X);
    is_real = isreal(X);
end
end
