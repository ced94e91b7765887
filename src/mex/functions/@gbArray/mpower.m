function C = mpower(A, B)
if any([inspect(A), inspect(B)] ~= 1)
    unsupported('mpower (^) of a matrix');
end
C = operator('power', A, B);
end
