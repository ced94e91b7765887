function X = wrapped(X)
% As gbArray(X), but with no copy of one that is a gbArray already.
if ~isa(X, 'gbArray')
    X = gbArray(X);
end
end
