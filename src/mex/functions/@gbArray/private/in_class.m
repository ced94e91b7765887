function X = in_class(X, type)
% As CAST to single or double, but with no copy of an array that has the class already.
if ~strcmp(type_of(X), type)
    X = feval(type, X);
end
end
