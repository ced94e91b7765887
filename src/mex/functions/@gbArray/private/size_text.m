function text = size_text(sizes)
text = sprintf('x%d', sizes);
text = text(2:end);
end
