function delete(G)
% Frees the array now, for every variable that shares it.
gbmex('free', G.token);
end
