function type = type_of(X)
[~, type] = inspect(X);
end
