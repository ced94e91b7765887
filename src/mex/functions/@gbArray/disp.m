function varargout = disp(G)
text = sprintf('  %s %s%s%s gbArray\n', size_text(size(G)), repmat('sparse ', 1, issparse(G)), ...
               repmat('complex ', 1, ~isreal(G)), type_of(G));
if nargout > 0
    varargout = {text};
else
    fprintf('%s', text);
end
end
