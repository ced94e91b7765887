function yes = size_equal(first, varargin)
yes = all(cellfun(@(other) isequal(size(first), size(other)), varargin));
end
